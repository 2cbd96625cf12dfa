import { DAY_MS, type TableSpecs } from "../table";

export const slowlogTables = {
  /** `amount` is microseconds or bytes, as `log` says. Only a target's newest entries are kept: see `MAX_STORED`. */
  slowEntries: {
    columns: {
      target: "text",
      log: "text",
      at: "int",
      id: "int",
      node: "text",
      amount: "int",
      command: "text",
      subcommand: "text?",
      key: "text?",
      pattern: "text?",
      argumentCount: "int",
      wholeRead: "int",
      clientName: "text",
      clientHost: "text",
      clientPort: "int?",
      own: "int",
    },
    primaryKey: ["target", "log", "at", "id"],
    clustered: true,
    retention: { by: "at", keep: (history) => history.minutesForDays * DAY_MS },
  },
  /**
   * `body` is a JSON list of `[name, ...numbers]`, with every command or client. Such rows are large, so `step` only
   * says how long one is kept, and it covers more time than a sample of that step: see `SECONDS` in lib/slowlog.
   * A `kind` that ends in `/day` sums a day of the hourly rows.
   */
  tallies: {
    columns: { target: "text", step: "int", kind: "text", t: "int", body: "text" },
    primaryKey: ["target", "step", "kind", "t"],
    retention: { by: "t", keep: "tiers" },
  },
} as const satisfies TableSpecs;
