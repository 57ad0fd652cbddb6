"""The requester side of each platform: listings, submissions and payments."""
