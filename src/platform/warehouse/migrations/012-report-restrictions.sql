-- A key for each restriction of the item and its ancestors. Nobody passes that of a row which was copied without them.
ALTER TABLE report_items ADD COLUMN IF NOT EXISTS restrictions Array(String) DEFAULT if(gate = '', [], ['unknown']);
