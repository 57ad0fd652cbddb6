"""How the participants of each platform enter and leave the study."""
