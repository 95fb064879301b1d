package sqltool

import "strings"

// In these lists, a name that ends in * is a prefix. They cover PostgreSQL and its common extensions.

// queryTextSources are the views and functions that show what other connections have sent.
var queryTextSources = []string{
	"pg_stat_activity", "pg_stat_get_activity", "pg_stat_get_backend_activity", "pg_stat_statements*",
	"pg_stat_monitor*", "pg_store_plans*", "pg_show_plans*", "pg_qualstats*", "pg_active_session_history",
	"pg_query_state", "citus_stat_activity", "citus_stat_statements", "citus_dist_stat_activity",
	"aurora_stat_activity", "aurora_stat_statements", "aurora_stat_plans",
}

var forbiddenFunctions = []struct {
	why   string
	names []string
}{
	{"changes a setting", []string{"set_config", "setseed", "set_limit", "set_user", "set_user_u"}},
	{"changes a sequence", []string{"nextval", "setval"}},
	{"takes or frees a lock", []string{"pg_advisory_*", "pg_try_advisory_*"}},
	{"signals other connections", []string{"pg_notify", "pg_cancel_backend", "pg_terminate_backend"}},
	{"uses up a transaction id", []string{"txid_current", "pg_current_xact_id"}},
	{"uses the server's files", []string{
		"pg_read_*", "pg_ls_*", "pg_stat_file", "pg_file_*", "pg_logdir_ls", "pg_current_logfile",
		"pg_hba_file_rules", "pg_ident_file_mappings", "pg_show_all_file_settings",
	}},
	{"opens or changes a large object", []string{
		"lo_import", "lo_export", "lo_creat", "lo_create", "lo_from_bytea", "lo_open", "lo_put", "lo_unlink",
		"lo_truncate", "lo_truncate64", "lowrite",
	}},
	{"runs text as SQL", []string{
		"query_to_xml*", "cursor_to_xml*", "table_to_xml*", "schema_to_xml*", "database_to_xml*", "ts_stat", "ts_rewrite",
		"crosstab", "crosstab2", "crosstab3", "crosstab4", "connectby", "xpath_table", "pg_background_*",
	}},
	{"reaches another server", []string{
		"dblink", "dblink_*", "postgres_fdw_*", "http", "http_get", "http_post", "http_put", "http_patch",
		"http_delete", "http_head",
	}},
	{"administers the server", []string{
		"pg_reload_conf", "pg_rotate_logfile*", "pg_promote", "pg_switch_wal", "pg_wal_replay_*", "pg_backup_*",
		"pg_start_backup", "pg_stop_backup", "pg_create_*", "pg_drop_*", "pg_copy_*", "pg_replication_*", "pg_logical_*",
		"pg_sync_replication_slots", "pg_export_snapshot", "pg_log_*", "pg_import_system_collations", "pg_nextoid",
		"pg_stop_making_pinned_objects", "pg_extension_config_dump", "pg_stat_reset*", "pg_stat_force_next_flush",
		"pg_restore_*", "pg_clear_*", "pg_prewarm", "pg_buffercache_evict*", "pg_truncate_visibility_map", "autoprewarm_*",
		"heap_force_*", "brin_summarize_*", "brin_desummarize_range", "gin_clean_pending_list", "binary_upgrade_*",
	}},
}

// callableAsAttribute covers the forbidden functions that can be called with one argument.
var callableAsAttribute = []string{
	"pg_*", "lo_*", "dblink*", "nextval", "setseed", "ts_stat", "crosstab2", "crosstab3", "crosstab4", "http_get",
	"http_head", "http_delete",
}

func showsQueryText(name string) bool { return matchesAny(queryTextSources, name) }

// forbidden says why a function may not be called, or returns "".
func forbidden(function string) string {
	for _, group := range forbiddenFunctions {
		if matchesAny(group.names, function) {
			return group.why
		}
	}
	return ""
}

func matchesAny(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if prefix, open := strings.CutSuffix(pattern, "*"); name == pattern || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
