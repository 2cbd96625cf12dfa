import type { ReactNode } from "react";
import { MetricChart } from "@/components/charts/MetricChart";
import { Fact, Facts } from "@/components/ui/Facts";
import { Panel } from "@/components/ui/Panel";
import { formatPercent, formatRate } from "@/lib/format/numbers";
import type { NodeRow } from "./NodeTable";

export function WatchingCost({ nodes }: { nodes: NodeRow[] }): ReactNode {
  return (
    <Panel
      title="What watching costs"
      hint="Commands that Cachescope sends"
      footer="They are left out of every other figure, and do not grow with the number of viewers."
      className="self-start"
    >
      <MetricChart
        label="Commands that Cachescope sends"
        format={formatRate}
        height={128}
        lines={[{ metric: "ownOpsPerSec", label: "Cachescope" }]}
      />
      <div tabIndex={0} className="mt-2 -mb-2 max-h-72 overflow-y-auto">
        <Facts>
          {nodes.map(({ address, ownOpsPerSec: own, opsPerSec: others }) => (
            <Fact key={address} label={<span className="font-mono text-xs">{address}</span>}>
              {formatRate(own)}
              {own !== null && others !== null && own > 0 && (
                <span className="text-muted"> · {formatPercent(own / (own + others))} of its commands</span>
              )}
            </Fact>
          ))}
        </Facts>
      </div>
    </Panel>
  );
}
