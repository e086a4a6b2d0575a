models:
  - name: int_listings
    description: One row for each listing. Text from the descriptions input takes the place of its own.

  - name: int_attribute_values
    description: One row for each listing and attribute that it has, as a label and, if it reads as one, a number.

  - name: int_attribute_profiles
    description: One row for each attribute, with what its values look like and how closely they follow each target.

  - name: int_profiles
    description: One row for each fit, column of its inputs or scores, and bin, with today's rows.

  - name: int_listing_attributes
    description: One row for each attribute, with its kind and whether each target may use it.
