-- A first visit reads all of a person's marks and likes, whose rows lie scattered over the tables.
create index marks_of_person on marks (org, person) include (kind, target, present, version) where present;
create index likes_of_person on likes (org, person) include (item, liked, version) where liked;
