create table identity_providers (
  org text collate "C" primary key references organisations on delete cascade,
  issuer text not null,
  client_id text not null,
  client_secret text not null,
  -- The claim that holds the person's id. Without one, people are matched by verified email.
  claim text,
  -- The admin on whose word alone the provider is trusted. Null once the API key has set or confirmed it.
  chosen_by text collate "C"
);

-- People who have been given a link or have signed in, with the provider's account that they are tied to.
create table sign_in_accounts (
  org text collate "C" not null references organisations on delete cascade,
  person text collate "C" not null,
  provider text collate "C",
  subject text collate "C",
  primary key (org, person),
  unique (org, provider, subject)
);

-- A person has at most one open link. Only the SHA-256 of its secret is kept.
create table sign_in_links (
  org text collate "C" not null references organisations on delete cascade,
  person text collate "C" not null,
  hash text collate "C" not null unique,
  expires_at timestamptz not null,
  by_operator boolean not null,
  primary key (org, person)
);

create index people_to_sign_in_by_email on people (org, lower(email)) where email is not null;
