"""A form with files, on its way to becoming a review or a further search of one."""
