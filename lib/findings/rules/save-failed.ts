import { setting } from "../judging/evidence";
import { eachNode, type Rule } from "../rule";

export const saveFailed: Rule = {
  kind: "save-failed",
  name: "Save failed",
  closeAfterMs: 3000,
  check: ({ nodes }) =>
    eachNode(nodes, ["rdb_last_bgsave_status"], (node) => {
      const { address, info } = node;
      const [snapshot, log] = [info.text("rdb_last_bgsave_status"), info.text("aof_last_write_status")];
      // Whether a failed save blocks writes is a setting that we may not read. While it does, the server refuses PING too.
      const hasRefused = info.number("total_error_replies") === null || info.text("errorstat_MISCONF") !== null;
      const refusing = hasRefused && !node.seconds.slice(-3).some(({ pings }) => pings);
      if ((snapshot !== "err" && log !== "err") || !refusing || node.role !== "primary") return undefined;
      return {
        severity: "critical",
        subject: address,
        scope: { node: address },
        hides: ["hit-rate-drop", "low-hit-rate"],
        title: `${address} could not write its ${log === "err" ? "append-only file" : "snapshot"} to disk, and refuses writes until it can.`,
        facts: { "Last snapshot": snapshot, "Last write to the append-only file": log },
        links: [{ to: "nodes" }],
        advice:
          "The server's log names the cause: a full disk, a directory that it cannot write to, or no memory to fork. A server that holds only cache need not stop for this.",
        snippets: log === "err" ? [] : [setting(node, { "stop-writes-on-bgsave-error": "no" })],
      };
    }),
};
