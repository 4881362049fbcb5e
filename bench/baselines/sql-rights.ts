// Foyer's rules of access, as parts of the SQL baselines' queries.

export const CREATE_GRANTS = `
    create table baseline_grants as
      select (entry ->> 'subject') collate "C" as subject, id as space from spaces, jsonb_array_elements(grants) as entry;
    alter table baseline_grants add primary key (subject, space);`;

/** From the hash of a token in $1 to `rights`: the person, their subjects through nested groups, and their spaces. */
export const WITH_RIGHTS = `
  with recursive caller as (
    select credentials.org, person, guest from credentials
    join people on people.org = credentials.org and id = person and active
    where hash = $1 and expires_at > now()
  ), subjects as (
    select org, 'user:' || person as subject from caller
    union
    select org, 'group:' || group_id from subjects, lateral (
      select group_id from memberships where org = subjects.org and member = subject and present offset 0
    ) as parents
  ), rights as materialized (
    select *, array(select space from baseline_grants where subject = any(subjects)) as readable from (
      select org, person, array(select subject from subjects union all select 'everyone' where not guest) as subjects
      from caller
    ) as resolved
  )`;

/** Whether the item and its ancestors are all current, and open to the subjects of `rights`. */
export const isUnrestricted = (ref: string): string => `(
        with recursive path as (
          select ${ref} collate "C" as next, true as allowed
          union all
          select step.* from path, lateral (
            select parent, status = 'current' and not deleted and coalesce(restricted_to && subjects, true)
            from items where org = rights.org and ref = next limit 1
          ) as step
        ) select bool_and(allowed) and bool_or(next is null) from path)`;
