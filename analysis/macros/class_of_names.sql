-- The class of a machine that has so many sites.
CREATE MACRO class_of_names(names) AS CASE
    WHEN names = 1 THEN '1'
    WHEN names <= 5 THEN '2-5'
    WHEN names <= 10 THEN '6-10'
    WHEN names <= 50 THEN '11-50'
    WHEN names <= 100 THEN '51-100'
    WHEN names <= 1000 THEN '101-1000'
    ELSE '>1000'
END;
