from docmt.cli.main import main

raise SystemExit(main())
