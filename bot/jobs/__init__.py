"""The durable job queue, and the only importer of DBOS."""
