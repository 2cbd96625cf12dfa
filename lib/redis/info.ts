export interface DatabaseInfo {
  db: number;
  keys: number;
  expires: number | null;
}

/** Servers write `-1` or `N/A` for what they do not measure. */
export function infoNumber(text: string | null | undefined): number | null {
  const value = text ? Number(text) : NaN;
  return Number.isFinite(value) && value !== -1 ? value : null;
}

/** Reads a value such as `keys=1,expires=0` by name. */
function infoFields(text: string): Record<string, string | undefined> {
  return Object.fromEntries(text.split(",").map((pair) => pair.split("=", 2) as [string, string]));
}

/**
 * One INFO reply. Whatever it lacks is null, never 0. Lines are looked up in the text when asked for: a poll reads a
 * fifth of them, and a table of all would be most of the garbage that a large fleet makes.
 */
export class Info {
  private readonly lines: string;

  constructor(text: string) {
    this.lines = `\n${text}\n`;
  }

  text(name: string): string | null {
    const at = this.lines.indexOf(`\n${name}:`);
    return at < 0 ? null : this.lines.slice(at + name.length + 2, this.lines.indexOf("\n", at + 1)).trimEnd() || null;
  }

  number(name: string): number | null {
    return infoNumber(this.text(name));
  }

  /** The lines whose whole name matches `name`, such as `db0` and `db1`: each as the pattern's one group and its fields. */
  family(name: RegExp): [string, Record<string, string | undefined>][] {
    const lines = this.lines.matchAll(new RegExp(`\n${name.source}:(.*)`, "g"));
    return Array.from(lines, ([, member = "", fields = ""]) => [member, infoFields(fields)]);
  }

  /** The databases that hold keys, or null if the server does not say. */
  get databases(): DatabaseInfo[] | null {
    const lines = this.family(/db(\d+)/);
    if (lines.length === 0 && !this.lines.includes("# Keyspace")) return null;
    return lines
      .map(([db, fields]) => ({
        db: Number(db),
        keys: infoNumber(fields.keys) ?? 0,
        expires: infoNumber(fields.expires),
      }))
      .filter(({ keys }) => keys > 0);
  }

  get mode(): "standalone" | "cluster" | "sentinel" {
    const mode = this.text("server_mode") ?? this.text("redis_mode");
    if (mode === "sentinel") return mode;
    return mode === "cluster" || this.text("cluster_enabled") === "1" ? "cluster" : "standalone";
  }

  get role(): "primary" | "replica" {
    return /^(slave|replica)$/.test(this.text("role") ?? "") ? "replica" : "primary";
  }

  /** The product and its own version. Most servers also report a borrowed `redis_version`. */
  get product(): string | null {
    for (const name of ["Valkey", "Dragonfly", "Garnet", "Kvrocks", "Redis"]) {
      const version = this.text(`${name.toLowerCase()}_version`);
      if (version) return `${name} ${version}`;
    }
    return null;
  }
}
