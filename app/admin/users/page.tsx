import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ROLES, type User } from "../../../lib/format/accounts.ts";
import { revealControls } from "../../../lib/format/text.ts";
import { listInvitations } from "../../../lib/registry/accounts/invitations.ts";
import { listUsers, MOST_USERS_LISTED } from "../../../lib/registry/accounts/users.ts";
import { ApiForm } from "../../_components/api-form.tsx";
import { Day } from "../../_components/facts.tsx";
import { Choice, Field } from "../../_components/fields.tsx";
import { Section } from "../../_components/section.tsx";
import { Table } from "../../_components/table.tsx";
import { operatorContext, type SearchParams } from "../../_lib/context.ts";
import { readSearch } from "../../_lib/search-params.ts";
import { AdminPage, Filter } from "../admin-page.tsx";

export const metadata: Metadata = { title: "Users · Operator" };

export default async function UsersPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const context = await operatorContext();
  const { q } = readSearch(await searchParams);
  const users = await listUsers(context, q);
  return (
    <AdminPage tab="Users">
      <Section title="Invitations">
        <div className="card mb-4 p-5">
          <ApiForm
            path="/invitations"
            submit="Invite"
            look="primary"
            reveal={{ url: "The link, shown only now. It works once, for a week." }}
          >
            <Field label="Whom it is for" name="note" maxLength={200} />
            <Choice label="Role" name="role" options={ROLES.map((role) => [role, role])} />
          </ApiForm>
        </div>
        <Table
          label="Open invitations"
          columns={["For", "Role", "Expires", "Action"]}
          empty="No invitation is open."
          rows={(await listInvitations(context)).map(({ id, note, role, expiresAt }) => [
            id,
            revealControls(note),
            role,
            <Day key="expires" time={expiresAt} />,
            <ApiForm key="withdraw" method="DELETE" path={`/invitations/${id}`} submit="Withdraw" look="danger" />,
          ])}
        />
      </Section>
      <Section title="Accounts" aside={users.length === MOST_USERS_LISTED && `The newest ${MOST_USERS_LISTED}`}>
        <Filter label="Name or email" q={q} />
        <Table
          label="Accounts"
          columns={["User", "Role", "Joined", "Stored", "Actions"]}
          empty="None matches."
          rows={users.map((user) => [
            user.id,
            <span key="user">
              {revealControls(user.name)} <span className="text-muted block">{user.email}</span>
            </span>,
            <span key="role">
              {user.role} {user.suspended && <span className="text-danger block">suspended</span>}
            </span>,
            <Day key="joined" time={user.createdAt} />,
            `${(user.storedBytes / 2 ** 20).toFixed(1)} MiB`,
            user.id === context.viewer.userId ? "You" : <Actions key="actions" user={user} />,
          ])}
        />
      </Section>
    </AdminPage>
  );
}

function Actions({ user: { id, email, role, suspended } }: { user: User }): ReactNode {
  const other = role === "operator" ? "member" : "operator";
  return (
    <div className="flex flex-wrap items-start gap-2">
      <ApiForm
        method="PATCH"
        path={`/users/${id}`}
        values={{ role: other }}
        submit={`Make ${other}`}
        confirm={`Give ${email} the role ${other}?`}
      />
      <ApiForm
        method="PATCH"
        path={`/users/${id}`}
        values={{ suspended: !suspended }}
        submit={suspended ? "Restore" : "Suspend"}
        look={suspended ? "plain" : "danger"}
        confirm={suspended ? undefined : `Suspend ${email}? What they have verified will lapse.`}
      />
      <ApiForm path={`/users/${id}/reset-link`} submit="Password link" reveal={{ url: "It works once, for a day." }} />
    </div>
  );
}
