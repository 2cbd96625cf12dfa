import type { ReactNode } from "react";

interface PageProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A page's heading, over its panels in one column. */
export function Page({ title, description, actions, children }: PageProps): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-[100rem] flex-col gap-3 p-3 pb-12 sm:gap-4 sm:px-6 sm:pt-5">
      <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-6 gap-y-2">
        <div className="flex min-w-0 grow basis-44 flex-wrap items-baseline gap-x-3 max-sm:contents">
          <h1 className="max-w-full min-w-0 text-lg font-semibold tracking-tight">{title}</h1>
          {/* On a phone it has a line to itself: beside anything, a changing age would wrap and move the page. */}
          {description && (
            <div className="min-w-0 text-muted max-sm:order-last max-sm:-mt-1 max-sm:basis-full">{description}</div>
          )}
        </div>
        {actions && <div className="flex max-w-full flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
