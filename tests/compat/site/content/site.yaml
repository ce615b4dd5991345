title: Frozen site
description: Invented records, kept to prove that later releases still read them.
url: https://example.org/board/
repository: https://example.org/source
