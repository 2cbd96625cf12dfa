"use client";

import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/useAction";
import { useCan } from "@/components/data/useSession";
import { useTarget } from "@/components/data/useTarget";
import { Button } from "@/components/ui/Button";
import { Dialog } from "@/components/ui/Dialog";
import { Field, Input } from "@/components/ui/Form";
import { KeyText } from "@/components/ui/KeyText";
import { Notice } from "@/components/ui/Notice";
import type { InvalidationRequest, ProtectionRule } from "@/lib/api/invalidation";
import type { Job } from "@/lib/api/jobs";
import { approximately, plural } from "@/lib/format/numbers";
import { JobDialog } from "./JobDialog";
import { type Method, MethodPicker } from "./MethodPicker";
import { CacheMarkBox, IncludeNoTtlBox } from "./NoTtlBox";
import { type Choices, Options } from "./Options";
import { PreviewFigures } from "./PreviewFigures";
import { canBeLifted, Protections } from "./Protections";
import { usePreview } from "./usePreview";
import { Where } from "./Where";

interface DialogProps {
  request: InvalidationRequest;
  onClose: () => void;
}

/** The preview and the choice of a way to clear, and then the job in their place. */
export function InvalidateDialog({ request: given, onClose }: DialogProps): ReactNode {
  // What is being confirmed must not change under the reader when the page behind refreshes.
  const [request] = useState(given);
  const [job, setJob] = useState<Job>();
  if (job) return <JobDialog started={job} namespace={request.namespace} onClose={onClose} />;
  return <Confirmation request={request} onClose={onClose} onStarted={setJob} />;
}

function titleOf({ key, version, expiring }: InvalidationRequest): string {
  if (expiring) return "Spread the expiry cliff of";
  if (version !== undefined) return version === "old" ? "Delete old versions of" : `Invalidate version ${version} of`;
  return key === undefined ? "Invalidate" : "Delete";
}

function Confirmation({ request, onClose, onStarted }: DialogProps & { onStarted: (job: Job) => void }): ReactNode {
  const { namespace, pattern, key, version, expiring } = request;
  const target = useTarget();
  const admin = useCan("admin");
  const [picked, pick] = useState(request.mode as Method | undefined);
  const [choices, setChoices] = useState<Choices>({
    fadeSeconds: request.fadeSeconds ?? 60,
    secondPassSeconds: 0,
    reason: "",
  });
  const [includeNoTtl, setIncludeNoTtl] = useState(false);
  const [lifted, setLifted] = useState<ProtectionRule[]>([]);
  const [typed, setTyped] = useState("");
  const [round, setRound] = useState(0);
  const invalidate = useAction("POST /targets/:target/invalidations");
  const bump = useAction("POST /targets/:target/bumps");

  const lift = lifted.length > 0 ? lifted.map(({ id }) => id) : undefined;
  const keys = { ...request, includeNoTtl: includeNoTtl || undefined, lift };
  const preview = usePreview(keys, round);
  const { result, ready } = preview;
  const recommended = result && result.samples.length + result.protections.length > 0 ? result.recommended : undefined;
  // A sharper estimate may change the advice, but not what the button under the pointer does.
  if (picked === undefined && recommended) pick(recommended);
  const methods: Method[] = expiring
    ? ["fade"]
    : key !== undefined || version === "old"
      ? ["delete"]
      : [...(recommended === "bump" || picked === "bump" ? (["bump"] as const) : []), "fade", "delete"];
  const method = methods.find((it) => it === picked) ?? methods.at(-1) ?? "delete";
  const count = result ? result.matched - result.protected : 0;
  const nothing = ready && result?.exact === true && count === 0;
  const wildcard = /^[*?[]/.test(pattern ?? namespace ?? "");
  const reason = choices.reason.trim() || undefined;
  const allowed =
    ready &&
    !preview.error &&
    (method === "bump" || (!nothing && (!wildcard || typed === target?.name) && (!lift || reason)));

  function run(): void {
    const db = result?.db;
    if (method === "bump")
      return bump.mutate({ body: { namespace: namespace ?? "", db, reason } }, { onSuccess: onStarted });
    const how =
      method === "fade"
        ? { fadeSeconds: choices.fadeSeconds }
        : { fadeSeconds: undefined, secondPassSeconds: choices.secondPassSeconds || undefined };
    const body = { ...keys, ...how, db, mode: method, reason, confirm: typed || undefined };
    invalidate.mutate({ body }, { onSuccess: onStarted });
  }

  const choosing = !preview.error && (!nothing || methods.includes("bump"));
  const amount = ready ? approximately(plural(count, "key"), !result?.exact) : "keys";
  const refusal = invalidate.error ?? bump.error;
  return (
    <Dialog
      sticky
      onClose={onClose}
      title={
        <>
          {titleOf(request)} <KeyText text={namespace ?? pattern ?? key ?? ""} wrap />
        </>
      }
      description={<Where db={result?.db ?? request.db} />}
      footer={
        <>
          {/* What holds the button back stays beside it, however long the preview is. */}
          {choosing && wildcard && target && (
            <Field label={`A leading wildcard can match any key. Type ${target.name} to go on.`} className="w-full">
              <Input value={typed} autoComplete="off" onChange={(event) => setTyped(event.target.value)} />
            </Field>
          )}
          {refusal && (
            <div className="w-full">
              <Notice tone="bad">{refusal.message}</Notice>
            </div>
          )}
          {lift && !reason && <span className="mr-auto text-xs text-muted">Give a reason to go on.</span>}
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant={method === "delete" ? "danger" : "primary"}
            disabled={!allowed}
            busy={invalidate.isPending || bump.isPending}
            onClick={run}
          >
            {
              {
                bump: "Bump the version",
                fade: `${expiring ? "Spread" : "Fade"} ${amount}`,
                delete: `Delete ${amount}`,
              }[method]
            }
          </Button>
        </>
      }
    >
      <div className="space-y-4">
        {preview.error ? (
          <Notice tone="bad" title="Nothing can be cleared without a preview">
            {preview.error}
          </Notice>
        ) : (
          <PreviewFigures {...preview} atOnce={method === "delete"} />
        )}
        {nothing && (
          <Notice tone="info">
            {result.matched === 0 ? "No key matches." : "Every match is protected."}
            {!admin && result.protections.some(canBeLifted) && " Only an admin can lift a rule."}
          </Notice>
        )}
        <Protections
          title="Protected, and will stay"
          protections={result?.protections ?? []}
          estimated={!result?.exact}
          onLift={admin && ready ? (rule) => setLifted([...lifted, rule]) : undefined}
        />
        {lift && (
          <Notice
            tone="warn"
            title="Protection lifted for this action"
            action={
              <Button size="sm" onClick={() => setLifted([])}>
                Undo
              </Button>
            }
          >
            {lifted.map(({ label }) => label).join("; ")}
          </Notice>
        )}
        {result &&
          result.noTtl > 0 &&
          (namespace === undefined ? (
            <IncludeNoTtlBox checked={includeNoTtl} onChange={setIncludeNoTtl} />
          ) : (
            <CacheMarkBox namespace={namespace} db={result.db} onChanged={() => setRound(round + 1)} />
          ))}
        {choosing && methods.length > 1 && (
          <MethodPicker methods={methods} value={picked && method} recommended={recommended} onChange={pick} />
        )}
        {choosing && <Options method={method} choices={choices} reasonNeeded={Boolean(lift)} onChange={setChoices} />}
      </div>
    </Dialog>
  );
}
