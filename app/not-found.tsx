import type { ReactNode } from "react";
import { DeadEnd } from "./_components/dead-end.tsx";

export default function NotFound(): ReactNode {
  return (
    <DeadEnd title="Nothing is listed here">
      The address may be misspelt, or what it names may be private or removed.
    </DeadEnd>
  );
}
