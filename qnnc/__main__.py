from qnnc.cli.main import main

raise SystemExit(main())
