"""What `merge` says: the unmet conditions, how a request is getting on, and the commit it makes."""
