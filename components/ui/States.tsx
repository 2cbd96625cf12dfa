"use client";

import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./Button";
import { TONE_ICON } from "./tone";

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  /** The next step. */
  action?: ReactNode;
  /** Why there is nothing. */
  children?: ReactNode;
}

export function Empty({ title, icon: Icon, action, children }: EmptyProps): ReactNode {
  return (
    <div className="flex h-full flex-col items-center justify-center gap-1 px-4 py-8 text-center whitespace-normal">
      {Icon && (
        <span className="mb-2 rounded-lg border bg-canvas p-2 text-muted">
          <Icon size={16} />
        </span>
      )}
      <p className="font-medium">{title}</p>
      {children && <div className="w-full max-w-md text-pretty wrap-anywhere text-muted">{children}</div>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** For a panel whose usual state is to be empty, and that needs no next step. */
export function EmptyLine({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-4 py-3 text-muted">{children}</p>;
}

/** Why the button beside it failed. Nothing while it has not. */
export function InlineError({ children }: { children: ReactNode }): ReactNode {
  return (
    children && (
      <span role="alert" className="max-w-md text-xs wrap-anywhere whitespace-normal text-bad">
        {children}
      </span>
    )
  );
}

export function ErrorState({ error, onRetry }: { error: Error; onRetry?: () => void }): ReactNode {
  return (
    <div role="alert" className="h-full">
      <Empty
        icon={TONE_ICON.warn}
        title="This could not be loaded"
        action={
          onRetry && (
            <Button size="sm" onClick={onRetry}>
              Try again
            </Button>
          )
        }
      >
        {error.message}
      </Empty>
    </div>
  );
}

/** Give it the height of what it stands for, so that nothing moves when that arrives. */
export function Loading({ height = 120 }: { height?: number }): ReactNode {
  return (
    <div role="status" aria-label="Loading" aria-busy className="p-2" style={{ height }}>
      <div className="h-full rounded-md bg-ink/4 motion-safe:animate-pulse" />
    </div>
  );
}

interface Query<T> {
  data: T | undefined;
  error: Error | null;
}

/** Why a query has no data. The query itself forgets while it tries again, which would make a panel flicker. */
export function useLoadError(query: Query<unknown>): Error | null {
  const [held, setHeld] = useState<Error | null>(null);
  const error = query.data === undefined ? (query.error ?? held) : null;
  if (error !== held) setHeld(error);
  return error;
}

interface LoadedProps<T> {
  query: Query<T> & { refetch: () => unknown };
  height?: number;
  children: (data: T) => ReactNode;
}

/** A query's data once there is any. A failed refresh keeps the last answer; the shell says how old it is. */
export function Loaded<T>({ query, height, children }: LoadedProps<T>): ReactNode {
  const error = useLoadError(query);
  if (query.data !== undefined) return children(query.data);
  return error ? <ErrorState error={error} onRetry={() => void query.refetch()} /> : <Loading height={height} />;
}
