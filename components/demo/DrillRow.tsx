import { CircleCheck, Play, Siren, Square, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { Badge } from "@/components/ui/Badge";
import { Button, type ButtonProps } from "@/components/ui/Button";
import { CodeBlock } from "@/components/ui/Code";
import { InlineError } from "@/components/ui/States";
import type { Drill, DrillState } from "@/lib/api/demo";

/** `children` says where the drill's finding stands. */
export function DrillRow({ drill, children }: { drill: Drill; children: ReactNode }): ReactNode {
  const change = useAction("PUT /demo/drills/:id");
  const to = (state: DrillState): ButtonProps => ({
    size: "sm",
    disabled: change.isPending,
    busy: change.isPending && change.variables.body?.state === state,
    onClick: () => change.mutate({ params: { id: drill.id }, body: { state } }),
  });
  return (
    <li aria-label={drill.title} className="space-y-1.5 py-3">
      <div className="flex items-center gap-2">
        <h3 className="font-medium">{drill.title}</h3>
        {drill.state === "running" && (
          <Badge tone="bad" icon={Siren}>
            Running
          </Badge>
        )}
        {drill.state === "remedied" && (
          <Badge tone="good" icon={CircleCheck}>
            Remedied
          </Badge>
        )}
        {drill.state === "stopped" ? (
          <Button icon={Play} className="ml-auto" {...to("running")}>
            Start
          </Button>
        ) : (
          <Button icon={Square} className="ml-auto" {...to("stopped")}>
            Stop
          </Button>
        )}
      </div>
      <p className="text-muted">{drill.story}</p>
      {drill.state !== "stopped" && (
        <>
          <p>{drill.remedy}</p>
          <CodeBlock code={drill.code} />
          <div className="flex min-h-7 items-center gap-3">
            {drill.state === "running" && (
              <Button variant="primary" icon={Wrench} {...to("remedied")}>
                Apply the remedy
              </Button>
            )}
            <span role="status" className="text-muted">
              {children}
            </span>
          </div>
        </>
      )}
      <InlineError>{change.error?.message}</InlineError>
    </li>
  );
}
