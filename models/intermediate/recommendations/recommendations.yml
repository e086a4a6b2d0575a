models:
  - name: int_user_listings
    description: One row for each user and listing that they bought or rated, and whether they like it.

  - name: int_users
    description: One row for each user in ratings or purchases, numbered from 0.

  - name: int_recommendable_listings
    description: One row for each listing in listings, ratings or purchases, numbered from 0.

  - name: int_interactions
    description: int_user_listings by number, with the held-out split.
