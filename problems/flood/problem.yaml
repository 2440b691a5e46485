problem_format_version: 2025-09
type: pass-fail
name:
  en: Flood-It
  zh: 水叮当的舞步
uuid: d8b90f29-a363-4f07-8a1c-07d2d859f826
source: JZOJ 3422
license: cc0
rights_owner: The judge maintainers
limits:
  time_limit: 1
  memory: 256
