"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Eye, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { callApi } from "@/components/data/client";
import { useTargetId } from "@/components/data/useLinks";
import { useCan } from "@/components/data/useSession";
import { InvalidateButton } from "@/components/invalidation/buttons";
import { Badge } from "@/components/ui/Badge";
import { Button } from "@/components/ui/Button";
import { CopyButton } from "@/components/ui/Code";
import { Drawer } from "@/components/ui/Dialog";
import { Fact, Facts } from "@/components/ui/Facts";
import { KeyText } from "@/components/ui/KeyText";
import { Notice } from "@/components/ui/Notice";
import { Loaded } from "@/components/ui/States";
import { Age, Time } from "@/components/ui/Time";
import type { KeyDetail, ValuePreview } from "@/lib/api/keyspace";
import { formatBytes, formatCount, plural, UNKNOWN } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { NamespaceLink } from "@/components/census/NamespaceLink";
import { type KeyAddress, useOpenKey } from "@/components/census/useOpenKey";

/** The title has room for about this many characters. */
const LONGEST_TITLE = 100;

export function KeyDrawer(): ReactNode {
  const [address, open] = useOpenKey();
  return address && <OpenDrawer key={`${address.db} ${address.key}`} address={address} onClose={() => open(null)} />;
}

function OpenDrawer({ address, onClose }: { address: KeyAddress; onClose: () => void }): ReactNode {
  const target = useTargetId();
  const call = { params: { target }, body: { key: address.key, db: address.db ?? undefined } };
  const detail = useQuery({
    queryKey: ["key", call],
    queryFn: () => callApi("POST /targets/:target/keys/inspect", call),
    gcTime: 0,
    retry: false,
    // After a delete, the drawer must outlive its key for as long as the dialog shows the outcome.
    staleTime: "static",
  });
  const reveal = useMutation({ mutationFn: () => callApi("POST /targets/:target/keys/reveal", call), gcTime: 0 });
  const mayReveal = useCan("operator");
  return (
    <Drawer
      title={<KeyText text={detail.data?.key ?? address.key} wrap />}
      onClose={onClose}
      footer={
        <>
          <CopyButton variant="secondary" size="md" text={address.key}>
            Copy name
          </CopyButton>
          {detail.data && (
            <InvalidateButton request={{ key: address.key, db: detail.data.db }} label="Delete" icon={Trash2} />
          )}
        </>
      }
    >
      <Loaded query={detail} height={280}>
        {(key) => (
          <div className="space-y-5">
            <KeyFacts detail={key} elements={key.elements ?? reveal.data?.length ?? null} />
            {key.key.length > LONGEST_TITLE && (
              <section className="space-y-2">
                <h3 className="font-semibold">Name</h3>
                <KeyText text={key.key} wrap />
              </section>
            )}
            <section className="space-y-2">
              <h3 className="font-semibold">Value</h3>
              {reveal.data ? (
                <Preview preview={reveal.data} />
              ) : (
                <>
                  <p className="text-muted">
                    {mayReveal
                      ? "Shows the first bytes as they are stored. The audit log records who looked."
                      : "Seeing a value needs the operator role."}
                  </p>
                  <Button icon={Eye} disabled={!mayReveal} busy={reveal.isPending} onClick={() => reveal.mutate()}>
                    Reveal value
                  </Button>
                </>
              )}
              {reveal.error && <Notice tone="bad">{reveal.error.message}</Notice>}
            </section>
          </div>
        )}
      </Loaded>
    </Drawer>
  );
}

function KeyFacts({ detail, elements }: { detail: KeyDetail; elements: number | null }): ReactNode {
  const { type, encoding, bytes, expiresAt, idleSeconds, lfuCounter, namespace, db, node } = detail;
  return (
    <Facts>
      <Fact label="Type">
        <Badge>{type}</Badge>
      </Fact>
      <Fact label="Encoding">{encoding ?? UNKNOWN}</Fact>
      <Fact label="Memory">{formatBytes(bytes)}</Fact>
      {type !== "string" && <Fact label="Elements">{formatCount(elements)}</Fact>}
      <Fact label="Expires">
        {expiresAt === null ? (
          "Never: it has no TTL"
        ) : (
          <>
            <Age at={expiresAt} />, at <Time at={expiresAt} />
          </>
        )}
      </Fact>
      {lfuCounter === null ? (
        <Fact label="Idle for">
          {idleSeconds === 0 ? "under 1 s" : formatDuration(idleSeconds && idleSeconds * 1000)}
        </Fact>
      ) : (
        <Fact label="LFU counter">{lfuCounter} of 255</Fact>
      )}
      <Fact label="Namespace">
        <NamespaceLink name={namespace} db={db} />
      </Fact>
      <Fact label="Database">{db}</Fact>
      <Fact label="Node">{node}</Fact>
    </Facts>
  );
}

function Preview({ preview: { type, length, entries, truncated } }: { preview: ValuePreview }): ReactNode {
  const whole = type === "string" ? formatBytes(length) : plural(length ?? 0, "element");
  if (entries.length === 0)
    return <p className="text-muted">{length ? `Its ${whole} are too large to read safely.` : "It is empty."}</p>;
  return (
    <>
      <ul className="divide-y rounded-md border bg-canvas font-mono text-xs/5">
        {entries.map(({ label, value }, index) => (
          <li key={index} className="flex gap-3 px-3 py-1.5 break-all whitespace-pre-wrap">
            {label !== null && <span className="w-1/3 shrink-0 text-muted">{label}</span>}
            <span className="min-w-0">{value}</span>
          </li>
        ))}
      </ul>
      <p className="text-xs text-muted">{truncated ? `Only the start of ${whole}.` : `All ${whole}.`}</p>
    </>
  );
}
