import type { Alert } from "@/lib/api/alerts";
import type { AlertChannel } from "@/lib/config/alerts";
import type { TargetSettings } from "@/lib/config/target";
import type { Standing } from "@/lib/findings/records";
import { worstFirst } from "@/lib/findings/severity";

/** What a channel was last told of a finding. */
export interface Firing {
  channel: string;
  alert: Alert;
}

/** One change in what a channel knows. */
export interface Change {
  channel: string;
  findingId: string;
  type: Exclude<Alert["type"], "test">;
  /** What it was last told, unless this is an opening. */
  before: Alert | undefined;
}

export interface Situation {
  channels: readonly AlertChannel[];
  targets: ReadonlyMap<string, TargetSettings>;
  open: readonly Standing[];
  firing: readonly Firing[];
  /** Findings that opened after this have not lasted long enough. */
  openedBy: number;
}

function isRouted(channel: AlertChannel, finding: Standing, { id, name }: TargetSettings): boolean {
  const { targets = [] } = channel;
  return (targets.length === 0 || targets.includes(id) || targets.includes(name)) && worstFirst(finding, channel) <= 0;
}

/** What must be sent to bring every channel up to date with the open findings. */
export function planChanges({ channels, targets, open, firing, openedBy }: Situation): Change[] {
  const told = new Map(firing.map((it) => [`${it.alert.data.id} ${it.channel}`, it]));
  const changes: Change[] = [];
  for (const finding of open) {
    const target = targets.get(finding.target);
    if (!target) continue;
    for (const channel of channels) {
      // Alertmanager would go on paging for as long as we repeat an alert, so a silence ends it there.
      if (finding.silenced && channel.type === "alertmanager") continue;
      const key = `${finding.id} ${channel.name}`;
      const before = told.get(key)?.alert;
      told.delete(key);
      const isNews = before ? worstFirst(finding, before.data) < 0 : finding.openedAt <= openedBy;
      if (!isNews || finding.silenced || !isRouted(channel, finding, target)) continue;
      const type = before ? "finding.escalated" : "finding.opened";
      changes.push({ channel: channel.name, findingId: finding.id, type, before });
    }
  }
  for (const { channel, alert } of told.values())
    changes.push({ channel, findingId: alert.data.id, type: "finding.closed", before: alert });
  return changes;
}
