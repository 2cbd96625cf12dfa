import { formatPercent, formatRate } from "@/lib/format/numbers";
import { clientOptions, publicPattern } from "../judging/evidence";
import { easing, type Rule } from "../rule";

const SOURCES = {
  sample: "A traffic sample",
  clients: "The application's top keys",
  hotkeys: "The server's HOTKEYS",
  lfu: "LFU counters",
};

const NEEDS_COUNTED_KEYS = {
  lacks: "a traffic sample, top keys from a client, or traffic on a server with HOTKEYS",
  closes: true,
};

export const hotKey: Rule = {
  kind: "hot-key",
  name: "Hot key",
  check({ hotKeys, thresholds, clustered }, open) {
    // LFU counters rank keys, and say nothing of their share.
    if (hotKeys.every(({ share }) => share === null)) return NEEDS_COUNTED_KEYS;
    return hotKeys
      .filter(({ key, opsPerSec, share }) => {
        const ease = easing(open(key));
        if (!share || share < thresholds.hotKeyShare * ease || key.startsWith("cachescope:")) return false;
        const nodePerSec = (opsPerSec ?? 0) / share;
        return nodePerSec >= thresholds.hotKeyPerSec * ease;
      })
      .map(({ key, db, namespace, pattern, node, opsPerSec: perSec, share, source }) => ({
        severity: "warning",
        subject: key,
        identity: key,
        publicSubject: publicPattern(pattern),
        db,
        size: perSec ?? 0,
        title: `One key in ${publicPattern(pattern)} takes ${formatPercent(share, 0)} of its node's commands, at ${formatRate(perSec)}.`,
        facts: {
          Rate: formatRate(perSec),
          "Share of the node": formatPercent(share, 0),
          Node: node,
          Source: SOURCES[source],
        },
        // A client may send many reads as one command.
        chart: { of: "metric", metric: source === "clients" ? "readsPerSec" : "opsPerSec", node: node ?? undefined },
        links: [{ to: "key", key, db }],
        advice: `Keep it in process memory for 5 to 10 s.${clustered ? " Copies under several names spread the rest over the shards." : ""}`,
        snippets: [clientOptions(namespace, ["local: { ttlSeconds: 5 }", ...(clustered ? ["copies: 4"] : [])])],
      }));
  },
};
