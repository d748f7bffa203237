import type { ReactNode } from "react";

interface Props {
  label: string;
  columns: string[];
  /** Each is its key, then its cells. */
  rows: [string | number, ...ReactNode[]][];
  empty: string;
}

/** On a phone each row becomes a card, whose cells carry their column's name. */
export function Table({ label, columns, rows, empty }: Props): ReactNode {
  if (rows.length === 0) return <p className="card text-muted p-5 text-sm">{empty}</p>;
  return (
    <div className="card overflow-x-auto">
      <table aria-label={label} className="rows w-full text-left text-sm">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col" className="eyebrow">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, ...cells]) => (
            <tr key={key}>
              {cells.map((cell, at) => (
                <td key={columns[at]} data-column={columns[at]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
