groups:
  - name: agent-top
    rules:
      - alert: OrphanedMcpServers
        expr: agent_top_orphans > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has {{ $value }} orphaned MCP servers. Run agent-top reap-orphans there."

      - alert: OrphansHoldMuchMemory
        expr: agent_top_orphan_memory_bytes > 2 * 1024 ^ 3
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Orphaned MCP servers hold {{ $value | humanize1024 }}B on {{ $labels.instance }}."

      - alert: AbandonedAgents
        expr: agent_top_abandoned_agents > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has {{ $value }} abandoned {{ $labels.harness }} agents."

      - alert: DuplicateMcpServers
        expr: agent_top_duplicate_servers >= 10
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.harness }} on {{ $labels.instance }} holds {{ $value }} extra copies of its servers."

      # Without this one, a runner that cannot be read would look clean.
      - alert: AgentTopIsBlind
        expr: up{job="agent-top"} == 0 or agent_top_scan_success == 0 or time() - agent_top_scan_timestamp_seconds > 900
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "There is no fresh scan of {{ $labels.instance }}."
