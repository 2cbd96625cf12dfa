"use client";

import { Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useHydrated } from "@/components/data/useHydrated";
import { Button } from "@/components/ui/Button";
// Not loaded on demand: what is typed straight after the short cut would be lost.
import { Palette } from "./Palette";

export function PaletteButton({ targetId }: { targetId: string | undefined }): ReactNode {
  const [open, setOpen] = useState(false);
  const onApple = useHydrated() && /Mac|iP/.test(navigator.platform);
  useEffect(() => {
    function toggle(event: KeyboardEvent): void {
      if (!(event.metaKey || event.ctrlKey) || event.key !== "k") return;
      event.preventDefault();
      setOpen((was) => !was);
    }
    window.addEventListener("keydown", toggle);
    return () => window.removeEventListener("keydown", toggle);
  }, []);
  return (
    <>
      <Button
        variant="ghost"
        icon={Search}
        aria-keyshortcuts="Control+K Meta+K"
        className="max-md:px-0!"
        onClick={() => setOpen(true)}
      >
        <span className="max-md:sr-only">Search</span>
        <kbd aria-hidden className="w-10 rounded border font-sans text-2xs max-md:hidden">
          {onApple ? "⌘ K" : "Ctrl K"}{" "}
        </kbd>
      </Button>
      {open && <Palette targetId={targetId} onClose={() => setOpen(false)} />}
    </>
  );
}
