import type { BigKey, Census } from "@/lib/api/keyspace";
import type { ByteString } from "@/lib/redis/key-text";
import { Classifier, type Grouping } from "../classifier";
import type { RowIdentity } from "../identity";
import { isMasked, shownKey } from "../mask";
import type { Lane } from "../walk";
import type { Count } from "./count";
import { expiryBins, FINE, type DueSeconds } from "./expiry";
import { BIG_KEYS_LISTED, heaviestFirst, worthProbing, type LargeKey } from "./notable";
import { describeRow, sumTypes, totalsOf } from "./row";
import type { Tally } from "./tally";
import { VersionKeys } from "./version-keys";

/** A census, and what it takes to sort any key as it did. */
export interface CensusRecord {
  census: Census;
  grouping: Grouping;
}

export type Circumstances = Pick<Census, "complete" | "startedAt" | "caveats" | "elementsMissing">;

const ALWAYS_LISTED = { bytes: 2 ** 20, elements: 5000 };
const TAGS_LISTED = 5;

/** The counts so far, sorted into rows. Probes that are added before `describe` are still taken in. */
export class Report {
  readonly rows: { identity: RowIdentity; parts: Tally[] }[];
  readonly large: LargeKey[];
  readonly versionKeys: VersionKeys;
  private readonly grouping: Grouping;

  constructor(
    private readonly count: Count,
    names: readonly string[] | undefined,
  ) {
    const grouped = [...count.groupers].map(([db, grouper]) => ({ db, ...grouper.group(names) }));
    this.rows = grouped.flatMap(({ rows }) => rows);
    this.grouping = { declared: count.declared, trees: grouped.map(({ db, tree }) => ({ db, tree })) };
    const notables = [...count.notables.values()];
    this.large = worthProbing(notables.flatMap((notable) => notable.largeKeys()));
    const seen = notables.flatMap(({ versionKeys }) => [...versionKeys.values()]);
    this.versionKeys = new VersionKeys(
      seen,
      this.rows.map(({ identity }) => identity),
      count.declared,
    );
  }

  describe(circumstances: Circumstances): CensusRecord {
    const { count, grouping } = this;
    const now = Date.now();
    const scaleOf = (lane: Lane): number =>
      lane.finished ? 1 : Math.max(1, (lane.expected ?? 0) / (count.notables.get(lane)?.keys ?? 1));
    const totals = (tallies: Tally[]): Pick<Census, "keys" | "bytes"> => {
      const { keys, bytes } = totalsOf(tallies, scaleOf);
      return { keys, bytes };
    };

    const classifier = new Classifier(grouping);
    const large = this.large
      .filter(({ probe }) => probe !== null)
      .map((entry) => ({ ...entry, row: classifier.nearestRow(entry.lane.db, entry.key) }));
    const largeByRow = Map.groupBy(large, ({ row }) => `${row.db} ${row.pattern}`);
    const allDue: DueSeconds | null = circumstances.complete ? new Map() : null;
    const namespaces = this.rows
      .map(({ identity, parts }) => {
        const probes = largeByRow.get(`${identity.db} ${identity.pattern}`)?.flatMap(({ probe }) => probe ?? []) ?? [];
        return describeRow({
          identity,
          tallies: parts,
          large: probes,
          versionKey: this.versionKeys.of(identity),
          scaleOf,
          allDue,
          now,
        });
      })
      .sort((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0) || b.keys - a.keys || (a.pattern < b.pattern ? -1 : 1));

    const tallies = this.rows.flatMap(({ parts }) => parts);
    const census: Census = {
      ...circumstances,
      finishedAt: circumstances.complete ? now : null,
      scannedKeys: count.keys,
      ...totals(tallies),
      sizesMissing: count.sizesRefused?.message ?? null,
      probesMissing: count.probesRefused?.message ?? null,
      namespaces,
      bigKeys: large
        .filter(
          ({ bytes, elements = 0 }, rank) =>
            rank < BIG_KEYS_LISTED || bytes >= ALWAYS_LISTED.bytes || elements >= ALWAYS_LISTED.elements,
        )
        .map(describeBigKey),
      versionKeys: this.versionKeys.describe(),
      types: sumTypes(namespaces.flatMap(({ types }) => types)),
      databases: [...Map.groupBy(tallies, ({ lane }) => lane.db)]
        .map(([db, own]) => ({ db, ...totals(own) }))
        .sort((a, b) => a.db - b.db),
      shards: [...Map.groupBy(tallies, ({ lane }) => lane.node)].map(([node, own]) => ({
        shard: node.shard,
        node: node.address,
        ...totals(own),
        hashTags: this.tagsOf(own),
      })),
      expiry: allDue ? expiryBins(allDue, now / 1000, FINE) : [],
    };
    return { census, grouping };
  }

  private tagsOf(tallies: Tally[]): Census["shards"][number]["hashTags"] {
    const lanes = new Set(tallies.map(({ lane }) => lane));
    return heaviestFirst([...lanes].flatMap((lane) => [...(this.count.notables.get(lane)?.tags ?? [])]))
      .slice(0, TAGS_LISTED)
      .map(([, { example, keys, bytes }]) => ({ tag: shownTag(example), keys, bytes: bytes || null }));
  }
}

/** The tag of a key, unless the key's mask covers it. */
function shownTag(key: ByteString): string {
  const text = shownKey(key);
  return /\{([^}]+)\}/.exec(text)?.[1] ?? text;
}

function describeBigKey({ key, bytes, lane, probe, elements, row }: LargeKey & { row: RowIdentity }): BigKey {
  const text = shownKey(key);
  return {
    key: text,
    db: lane.db,
    type: probe?.type ?? null,
    bytes,
    elements: elements ?? null,
    expiresAt: probe?.due == null ? null : probe.due * 1000,
    namespace: row.name,
    pattern: row.pattern,
    node: lane.node.address,
    masked: isMasked(text),
  };
}
