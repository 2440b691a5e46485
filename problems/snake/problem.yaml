problem_format_version: 2025-09
type: pass-fail
name:
  en: Snake
  zh: 贪吃蛇
uuid: 6df5edf9-d64e-452f-9398-32d9d21bcd46
source: Chinese informatics olympiad training
license: cc0
rights_owner: The judge maintainers
limits:
  time_limit: 1
  memory: 256
