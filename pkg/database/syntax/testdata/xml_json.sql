-- Further syntax, which is only parsed.
select xmlelement(name a, xmlattributes(a as b), c), xmlroot(a, version no value, standalone yes), xmlpi(name a, b), xmlparse(document a), xmlforest(a), xmlconcat(a,b), xmlserialize(content a as text), a is document, xmlexists('a' passing b)
select * from json_table(a,'$' as p passing 1 as x columns(b int path '$' default 1 on empty, n for ordinality, nested '$' columns (c int exists))) j, xmltable(xmlnamespaces('a' as b), 'a' passing b columns c int path 'x' default 1) x
select json_query(a,'$' passing 1 as b returning text), json_value(a,'$'), json('1'), json_scalar(1), json_serialize(a), current_time(2), collation for (a)
SELECT json_object('a' : id), json_array(id), json_array(SELECT 1), (status || '') IS JSON, B'1', 1.5::numeric(3, 1), 'a'::char(2), E'\\\'' FROM orders ORDER BY status DESC LIMIT 1
SELECT json_arrayagg(id ORDER BY id), json_objectagg(id : status) FROM orders
