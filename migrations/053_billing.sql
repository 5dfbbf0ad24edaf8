-- Each Stripe customer that has been heard of. The row is also the queue of those to be fetched.
create table stripe_customers (
  id text collate "C" primary key,
  -- Set while this customer's subscriptions decide the account's terms.
  account_id text collate "C" unique references accounts,
  -- The external id that the customer names.
  external_id text collate "C",
  url text,
  -- Advances with every event and every fetch. Only the fetch that holds the latest may be applied.
  ticket bigint not null default 0,
  due_at timestamptz,
  attempts integer not null default 0,
  synced_at timestamptz,
  problems jsonb not null default '[]'
);
create index on stripe_customers (due_at) where due_at is not null;
create index stripe_customers_with_problems on stripe_customers (id) where problems <> '[]';
create index on stripe_customers (external_id);

-- How many customers have an account. It moves at commit, when every other lock is held, so it can join no deadlock.
create table billed_accounts (singleton boolean primary key default true check (singleton), count integer not null);
insert into billed_accounts (count) values (0);
create function count_billed() returns trigger language plpgsql as $$
declare
  gained integer := num_nonnulls(new.account_id) - num_nonnulls(old.account_id);
begin
  update billed_accounts set count = count + gained where gained <> 0;
  return null;
end $$;
create constraint trigger counted after insert or update of account_id or delete on stripe_customers
  initially deferred for each row execute function count_billed();
