"""The third witness: enumeration straight from the definitions, written plainly and slowly."""
