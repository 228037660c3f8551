from tarebench.cli import main

raise SystemExit(main())
