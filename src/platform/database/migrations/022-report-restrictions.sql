-- Items are copied to the warehouse again, with their restrictions. The higher version makes the new rows win.
update versions set version = version + 1 where scope = 'items';

insert into stale_copies (org) select org from organisations on conflict do nothing;
