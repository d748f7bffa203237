/** The release of SuperQode whose behaviour Plugport follows. */
export const SUPERQODE_VERSION = "0.2.109";

const CLAUSE = /^\s*(>=|<=|==|!=|>|<|)\s*(\d+(?:\.\d+){0,3})\s*$/;
const ORDERS_THAT_HOLD: Record<string, number[]> = {
  ">=": [0, 1],
  "<=": [-1, 0],
  "!=": [-1, 1],
  ">": [1],
  "<": [-1],
};

/** Whether a version meets every clause of `requires_superqode`. Null when the constraint is malformed. */
export function meetsRequirement(constraint: string, version: string): boolean | null {
  const clauses = constraint
    .split(",")
    .filter((clause) => clause.trim())
    .map((clause) => CLAUSE.exec(clause));
  if (clauses.includes(null)) return null;
  return clauses.every((clause) =>
    (ORDERS_THAT_HOLD[clause?.[1] ?? ""] ?? [0]).includes(compare(version, clause?.[2] ?? "")),
  );
}

/** Missing numbers count as zero. */
function compare(a: string, b: string): number {
  const [left, right] = [a.split("."), b.split(".")];
  return [0, 1, 2, 3].map((at) => Math.sign(Number(left[at] ?? 0) - Number(right[at] ?? 0))).find(Boolean) ?? 0;
}
