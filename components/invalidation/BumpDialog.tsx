"use client";

import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/useAction";
import { useApi } from "@/components/data/useApi";
import { Button } from "@/components/ui/Button";
import { Dialog } from "@/components/ui/Dialog";
import { Fact, Facts } from "@/components/ui/Facts";
import { KeyText } from "@/components/ui/KeyText";
import { Notice } from "@/components/ui/Notice";
import { Loaded } from "@/components/ui/States";
import { approximately, formatRate, isKnown, plural } from "@/lib/format/numbers";
import { JobDialog } from "./JobDialog";
import { ReasonField } from "./Options";
import { Where } from "./Where";

const MAX_NAMED = 8;

export interface BumpSubject {
  namespace: string;
  db?: number | null;
  /** After the version key has vanished or fallen. */
  repair?: boolean;
}

export function BumpDialog({ namespace, db, repair, onClose }: BumpSubject & { onClose: () => void }): ReactNode {
  const [reason, setReason] = useState("");
  const bump = useAction("POST /targets/:target/bumps");
  const query = { name: namespace, db: db ?? undefined };
  const census = useApi("GET /targets/:target/keyspace/namespace", { query });
  const versions = useApi("GET /targets/:target/versions");
  const traffic = useApi("GET /targets/:target/namespaces", { query: { window: 60 } });
  if (bump.data) return <JobDialog started={bump.data} namespace={namespace} onClose={onClose} />;

  const paired = census.data?.rows.find((row) => row.versionKey !== null)?.versionKey;
  const version = versions.data?.versions.find(
    (it) => it.db === (db ?? it.db) && (it.key === paired || it.namespace === namespace),
  );
  const key = version?.key ?? paired;
  const governed = (traffic.data?.namespaces ?? []).filter(
    (row) => (row.db ?? db) === (db ?? row.db) && (row.name === namespace || (key && row.versionKey === key)),
  );
  const others = governed.map(({ name }) => name).filter((name) => name !== namespace);
  const hits = governed.map(({ hitsPerSec }) => hitsPerSec).filter(isKnown);
  const loaded = census.data !== undefined && versions.data !== undefined && !traffic.isPending;
  const body = { namespace, db: query.db, repair, force: key ? undefined : true, reason: reason.trim() || undefined };
  return (
    <Dialog
      sticky
      onClose={onClose}
      title={
        <>
          {repair ? "Repair the version of" : "Bump"} <KeyText text={namespace} wrap />
        </>
      }
      description={<Where db={db} />}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" disabled={!loaded} busy={bump.isPending} onClick={() => bump.mutate({ body })}>
            {repair ? "Repair the version" : key || !loaded ? "Bump the version" : "Bump anyway"}
          </Button>
        </>
      }
    >
      <div className="space-y-4">
        <p>
          {repair && "The version has fallen, so old entries can be served again. "}This sets the version above every
          one that was ever used. Readers move to new, empty names at once. No key is deleted: old entries go as their
          TTLs run out.
        </p>
        <Loaded query={census.data ? versions : { ...census, data: undefined }} height={100}>
          {() => (
            <>
              {!key && (
                <Notice tone="warn" title="Unconfirmed">
                  No version key was ever seen or declared, so the application may not read one. Cachescope will create
                  it, and check that entries of the new version appear.
                </Notice>
              )}
              {version?.adoption === "unseen" && (
                <Notice tone="warn">No entry of the new version appeared after the last bump.</Notice>
              )}
              {others.length > 0 && (
                <Notice tone="warn" title={`This also clears ${plural(others.length, "other namespace")}`}>
                  They share the version key: <KeyText text={others.slice(0, MAX_NAMED).join(", ")} wrap />
                  {others.length > MAX_NAMED && " and more"}
                </Notice>
              )}
              <Facts>
                {key && (
                  <Fact label="Version key">
                    <KeyText text={key} wrap />
                  </Fact>
                )}
                {version && (
                  <Fact label="Now">
                    {version.value ?? (version.unreadable ? "Not an integer" : "Missing, which readers take as 1")}
                  </Fact>
                )}
                {isKnown(version?.resetAt) && <Fact label="Highest ever">{version.highest}</Fact>}
                <Fact label="Extra origin loads at first">
                  {hits.length > 0 ? approximately(formatRate(hits.reduce((a, b) => a + b))) : "No hits measured"}
                </Fact>
              </Facts>
            </>
          )}
        </Loaded>
        <ReasonField value={reason} onChange={setReason} />
        {bump.error && <Notice tone="bad">{bump.error.message}</Notice>}
      </div>
    </Dialog>
  );
}
