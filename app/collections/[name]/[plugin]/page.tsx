import type { Metadata } from "next";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { attempt } from "../../../../lib/format/attempt.ts";
import { isPlugportError } from "../../../../lib/format/errors.ts";
import { nameKey } from "../../../../lib/format/identity.ts";
import { plural, revealControls } from "../../../../lib/format/text.ts";
import { getCollection } from "../../../../lib/registry/collections/get-collection.ts";
import { reviewUpdate } from "../../../../lib/registry/collections/review-update.ts";
import { ApiForm } from "../../../_components/api-form.tsx";
import { Heading } from "../../../_components/heading.tsx";
import { Notice } from "../../../_components/notice.tsx";
import { accountContext, orNotFound } from "../../../_lib/context.ts";
import { MoveView } from "./move-view.tsx";

interface Props {
  params: Promise<{ name: string; plugin: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Review ${(await params).plugin}` };
}

export default async function ReviewPage({ params }: Props): Promise<ReactNode> {
  const context = await accountContext();
  const asked = await params;
  const { name, entries, curation } = await orNotFound(() => getCollection(context, asked.name));
  if (!curation) redirect(`/marketplaces/${name}`);
  const entry = entries.find((each) => nameKey(each.name) === nameKey(asked.plugin)) ?? notFound();
  const review = await attempt(() => reviewUpdate(context, { marketplace: name, name: entry.name }));
  const [path, back] = [`/collections/${name}/entries/${entry.name}`, `/collections/${name}`];
  const version = isPlugportError(review) ? entry.waiting?.version : review.version;
  const isRejected = entry.waiting?.state === "rejected" && entry.waiting.version === version;
  const reject = version && !isRejected && (
    <ApiForm path={`${path}/reject`} values={{ version }} submit="Reject" look="danger" next={back} />
  );
  return (
    <div className="space-y-8">
      <Heading
        title={`Review ${entry.name}`}
        above={
          <a href={back} className="link text-sm">
            {name}
          </a>
        }
      >
        {!isPlugportError(review) && (
          <>
            {review.moves.some(({ changesWhatRuns }) => changesWhatRuns)
              ? "This changes what runs."
              : "What runs stays the same."}
            {review.moves.length > 1 &&
              ` ${plural(review.moves.length - 1, "other entry changes", "other entries change")} with it.`}
            {entry.pinned && " The entry stays pinned, at whichever release you choose."}
          </>
        )}
      </Heading>
      {isPlugportError(review) ? (
        <>
          <Notice>
            {revealControls(review.message)} {revealControls(review.hint)}
          </Notice>
          {review.code !== "nothing-waiting" && reject}
        </>
      ) : (
        <>
          {review.moves.map((move) => (
            <MoveView key={move.origin} move={move} />
          ))}
          <div className="flex flex-wrap items-start gap-3">
            <ApiForm
              path={`${path}/approve`}
              values={{ version, along: review.along }}
              submit={`Approve ${review.version}`}
              look="primary"
              next={back}
            />
            {reject}
          </div>
        </>
      )}
    </div>
  );
}
