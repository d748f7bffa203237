"use client";

import type { ReactNode } from "react";
import { DeadEnd } from "./_components/dead-end.tsx";

export default function Failed(): ReactNode {
  return <DeadEnd title="This page failed">Try again in a moment. The server’s log has the cause.</DeadEnd>;
}
