package adapters

import _ "time/tzdata" // Windows has no database of IANA zones
