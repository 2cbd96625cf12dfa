import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import { useCallback } from "react";

export interface KeyAddress {
  key: string;
  db: number | null;
}

/** The key whose drawer is open, which the URL holds. */
export function useOpenKey(): [KeyAddress | null, (address: KeyAddress | null) => void] {
  const [{ key, db }, set] = useQueryStates({ key: parseAsString, db: parseAsInteger });
  const open = useCallback(
    (address: KeyAddress | null) => void set(address && { key: address.key, db: address.db }),
    [set],
  );
  return [key === null ? null : { key, db }, open];
}
