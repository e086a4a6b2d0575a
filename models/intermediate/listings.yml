models:
  - name: int_listings
    description: One row for each listing. Text from the descriptions input takes the place of its own.

  - name: int_attribute_values
    description: One row for each listing and attribute that it has, as a label and, if it reads as one, a number.

  - name: int_attribute_profiles
    description: One row for each attribute, with what its values look like and how closely they follow the price.

  - name: int_profiles
    description: One row for each fit, column of its inputs or scores, and bin, with today's rows.

  - name: int_listing_attributes
    description: One row for each attribute, with its kind and whether each target may use it.

  - name: int_attribute_changes
    description: One row for each attribute that can be judged, with how it changes after listing, if it does.

  - name: int_currency
    description: One row, with the code of the currency that the staged prices are in, or null if the listings name none.

  - name: int_listing_copies
    description: One row for each listing, with a key that its copies and relistings share.
