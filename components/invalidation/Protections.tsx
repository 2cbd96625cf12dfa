import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { KeyText } from "@/components/ui/KeyText";
import type { Protection } from "@/lib/api/invalidation";
import { approximately, formatCount } from "@/lib/format/numbers";

interface ProtectionsProps {
  title: string;
  protections: readonly Protection[];
  estimated?: boolean;
  /** Offers an admin to set a rule aside. */
  onLift?: (rule: Protection) => void;
}

/** Keys with no TTL have a box of their own, which needs no admin. */
export const canBeLifted = ({ id, liftable }: Protection): boolean => liftable && id !== "no-ttl";

/** The keys that stay, and why. */
export function Protections({ title, protections, estimated = false, onLift }: ProtectionsProps): ReactNode {
  if (protections.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3 className="flex items-center gap-1.5 text-xs font-medium">
        <ShieldCheck size={14} className="text-good" />
        {title}
      </h3>
      <ul className="mt-1 divide-y">
        {protections.map((rule) => (
          <li key={rule.id} className="flex items-start gap-3 py-1.5">
            <div className="min-w-0 flex-1">
              <p className="wrap-anywhere">{rule.label}</p>
              <KeyText text={rule.samples.join("  ")} className="text-muted" />
            </div>
            <span className="tabular-nums">{approximately(formatCount(rule.keys), estimated)}</span>
            {onLift && canBeLifted(rule) && (
              <Button
                variant="ghost"
                size="sm"
                className="-my-0.5"
                aria-label={`Lift the rule for ${rule.label}`}
                onClick={() => onLift(rule)}
              >
                Lift
              </Button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
