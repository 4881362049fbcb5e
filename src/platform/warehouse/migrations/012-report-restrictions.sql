-- A key for each restriction of the item and its ancestors. Nobody passes that of a row which was copied without them.
ALTER TABLE report_items ADD COLUMN IF NOT EXISTS restrictions Array(String) DEFAULT if(gate = '', [], ['unknown']);

-- So that the items are copied again.
ALTER TABLE catalog_progress DELETE WHERE copy = 'report_items' SETTINGS mutations_sync = 2;
