/** Salt's settings that Brine does not honour. Names are split at white space, and `*` stands for any text. */
export interface SettingGroup {
  /** A fatal setting stops the daemon, unless it is idle. A harmless one is a warning. */
  readonly verdict: 'fatal' | 'not run' | 'harmless';
  /** Follows the setting's name in a message. */
  readonly reason: string;
  readonly master?: string;
  readonly minion?: string;
  readonly both?: string;
}

/** A setting asks for nothing when it is empty or false. These have another idle value, which is Salt's default. */
export const IDLE_VALUES: Readonly<Partial<Record<string, string>>> = {
  master_type: 'str',
  syndic_master: 'masterofmasters',
  master_job_cache: 'local_cache',
  cache: 'localfs',
  module_executors: 'direct_call',
};

/** The first group that names a setting decides. */
export const SETTING_GROUPS: readonly SettingGroup[] = [
  {
    verdict: 'fatal',
    reason: "decides who may run what, and Brine admits only the master's own user and those of external_auth",
    master: 'publisher_acl publisher_acl_blacklist sudo_acl peer peer_run mine_get',
  },
  {
    verdict: 'fatal',
    reason: 'decides which keys are trusted, and Brine has only salt-key, auto_accept and master_finger',
    both: 'open_mode',
    master: 'autosign_file autoreject_file autosign_grains_dir max_minions',
    minion: 'verify_master_pubkey_sign always_verify_signature',
  },
  {
    verdict: 'fatal',
    reason: 'asks for a protection of keys or traffic that Brine does not have',
    both: 'ssl fips_mode',
    master: 'key_pass',
  },
  {
    verdict: 'fatal',
    reason: 'limits what may run, and Brine would run it all',
    both: 'renderer_whitelist renderer_blacklist',
    minion: 'disable_modules whitelist_modules cmd_blacklist_glob cmd_whitelist_glob sudo_user',
  },
  {
    verdict: 'fatal',
    reason: 'holds changes back or keeps a way to undo them, and Brine would go ahead without',
    master: 'test',
    minion: 'global_state_conditions snapper_states',
  },
  {
    verdict: 'fatal',
    reason: 'changes which states run or how, and Brine would run others',
    both: 'master_tops',
    minion: 'disabled_requisites providers',
  },
  {
    verdict: 'fatal',
    reason: 'changes what the file roots hold, and Brine serves only folders and git',
    both: 'hgfs_remotes svnfs_remotes s3.buckets',
  },
  {
    verdict: 'fatal',
    reason: 'changes the id or grains by which this minion is targeted and given pillar',
    minion: 'id_function append_minionid_config_dirs grains_blacklist grains_deep_merge grains_dirs skip_grains',
  },
  {
    verdict: 'fatal',
    reason: 'needs several masters or another way to reach minions, and Brine has one master that minions connect to',
    master: 'order_masters syndic_master cluster_id cluster_peers enable_ssh_minions',
  },
  {
    verdict: 'fatal',
    reason: 'must be str or failover, which both try the masters in turn, or else disable with file_client: local',
    minion: 'master_type',
  },
  {
    verdict: 'fatal',
    reason: 'asks a masterless salt-call to use a master, and Brine would use none',
    minion: 'use_master_when_local',
  },
  {
    verdict: 'not run',
    reason: 'is not followed: a minion stays with a master until it loses that one',
    minion: 'master_failback',
  },
  {
    verdict: 'not run',
    reason: 'is not run: only the master has a reactor',
    minion: 'reactor',
  },
  {
    verdict: 'not run',
    reason: 'is not run: Brine has no beacons or engines',
    both: 'engines',
    minion: 'beacons',
  },
  {
    verdict: 'not run',
    reason: "is not run: Brine has no returners, and keeps jobs and minion data in the master's store",
    both: 'ext_job_cache cache schedule_returner',
    master: 'master_job_cache event_return',
    minion: 'return',
  },
  {
    verdict: 'not run',
    reason: 'is not run: Brine loads no Python modules',
    both: 'module_dirs utils_dirs outputter_dirs states_dirs render_dirs returner_dirs runner_dirs queue_dirs',
  },
  {
    verdict: 'not run',
    reason: 'is not run: the HTTP API is set up by rest_cherrypy',
    master: 'rest_tornado rest_wsgi',
  },
  {
    verdict: 'not run',
    reason: 'is not followed: the minion runs each function itself, at once and as its own user',
    minion: 'module_executors',
  },
  {
    verdict: 'not run',
    reason: 'is not followed: Brine connects directly, from the address that the system chooses',
    minion: 'proxy_host source_address source_interface_name',
  },
  {
    verdict: 'not run',
    reason: 'is not followed: Brine has no such events, so nothing that waits for them is set off',
    both: 'state_events',
    master: 'presence_events',
  },
  {
    verdict: 'not run',
    reason: 'is not followed: a minion cannot send files to the master',
    master: 'file_recv',
  },
  {
    verdict: 'harmless',
    reason: "has no effect: Brine always keeps jobs, returns, grains and pillar in the master's store",
    master: 'job_cache minion_data_cache',
  },
  {
    verdict: 'harmless',
    reason: 'has no effect: Brine compiles pillar, and asks each external source, for every state run',
    both: 'pillar_cache',
  },
  {
    verdict: 'harmless',
    reason: "has no effect: a minion always notices that its master has gone, by the master's heartbeat_interval",
    minion: 'master_alive_interval',
  },
  {
    verdict: 'harmless',
    reason: 'has no effect: a minion stays with a master until it loses that one',
    minion: 'master_failback_interval',
  },
  {
    verdict: 'harmless',
    reason:
      'has no effect: the daemon never stops trying its masters, and salt-call does not wait for one that is down',
    minion: 'master_tries',
  },
  {
    verdict: 'harmless',
    reason: "has no effect: a master's name is looked up at every attempt, and one that is not found is passed over",
    minion: 'retry_dns retry_dns_count',
  },
  {
    verdict: 'harmless',
    reason: 'has no effect in Brine',
    both: `
      auth_* autoload_dynamic_modules cache_* clean_dynamic_modules cluster_* color_theme conf_file cython_enable
      decrypt_pillar_renderers discovery enable_* event_* extension_modules extmod_* features
      file_buffer_size file_recv* fileserver_* git_pillar_* gitfs_* gpg_cache* hash_type hgfs_* http_* ipc_*
      key_logfile keysize local log_* loop_interval master_sign_* master_tops_first max_event_size minionfs_*
      on_demand_ext_pillar optimization_order output_file pass_* permissive_pki_access pillar_cache*
      pillar_gitfs_ssl_verify range_server reactor_*
      roots_update_interval s3.* s3fs_* salt_cp_chunk_size sign_pub_messages sock_pool_size ssh_* state_aggregate
      state_compress_ids state_events state_output_* svnfs_* syndic_* tcp_* thorium* transport transport_opts
      unique_jid verify_env win_* winrepo_* yaml_utf8 zmq_* *_algorithm *_niceness`,
    master: `
      allow_minion_key_revoke api_* archive_jobs cli_summary client_acl_verify con_cache
      detect_remote_minions django_auth_* drop_messages_signature_fail dummy_pub eauth_* enforce_mine_cache
      gather_job_timeout job_cache* keep_acl_in_token key_cache maintenance_interval master_id
      master_pubkey_signature master_roots master_stats* master_use_pubkey_signature max_open_files memcache_*
      min_extra_mods minion_data_cache* netapi_* pillar_version ping_on_rotate presence_events
      preserve_minion_cache pub_hwm publish_session regen_thin remote_minions_port require_minion_sign_messages
      rest_timeout roster* rotate_aes_key runner_returns search serial show_jid show_timeout signing_key_pass
      sqlite_queue_dir thin_* token_* userdata_template`,
    minion: `
      acceptance_wait_time_max add_proxymodule_to_opts autosign_* beacons_before_connect disable_returners
      docker.* grains_cache* grains_refresh_* interface
      master_uri_format mine_return_job minion_jid_queue_hwm minion_pillar_cache minion_restart_command minion_sign_messages
      modules_max_memory multifunc_ordered multiprocessing no_proxy password ping_interval process_count_max proxy_*
      pub_ret random_* recon_randomize rejected_retry request_channel_* resolve_dns_fallback restart_on_error
      return_retry_* scheduler_before_connect snapper_states_config source_*
      update_restart_services update_url username *_grains`,
  },
];
