"""Setting an installation up, and finding out what is wrong with one."""
