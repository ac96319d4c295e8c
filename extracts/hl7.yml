format_version: 1
source: hl7
adapter: events
messages: hl7
description: Files of HL7 v2 messages, read by the same mapping as the ward monitor's listener.
