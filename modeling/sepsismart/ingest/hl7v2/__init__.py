"""HL7 v2 messages as rows of the input contract. A build and the ward monitor share the mapping."""
