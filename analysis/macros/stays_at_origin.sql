-- Whether a link's target begins as its source does, up to the path. Most do, which saves parsing them.
CREATE MACRO stays_at_origin(source, target) AS starts_with(target, regexp_extract(source, '^[^/]*//[^/]*/'));
