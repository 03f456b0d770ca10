-- A shop's books: joins, indexes, triggers, transactions and window functions. The cache is small,
-- so that pages go to the file and come back.
pragma cache_size = 200;
pragma foreign_keys = on;

create table customer(id integer primary key, name text not null unique collate nocase, region text);
create table product(code text primary key, price real check (price > 0), stock integer) without rowid;
create table sale(
    id integer primary key autoincrement,
    customer integer references customer on delete cascade,
    product text references product,
    amount integer not null,
    day text,
    month text as (substr(day, 1, 7)) stored
);
create table audit(event text, sale integer, change integer);
create view counter(n, noise) as
    with recursive step(n, noise) as (
        select 1, 12345 union all select n + 1, (noise * 1103515245 + 12345) % 2147483648 from step
    ) select n, noise >> 8 from step;

create trigger sold after insert on sale begin
    update product set stock = stock - new.amount where code = new.product;
end;
create trigger amended after update of amount on sale when new.amount <> old.amount begin
    insert into audit values ('amended', new.id, new.amount - old.amount);
end;
create trigger sensible before insert on sale when new.amount > 1000 begin
    select raise(abort, 'nobody buys that much');
end;

begin;
insert into customer select n, printf('%c%x-%d', char(65 + noise % 26), noise, n),
    case noise % 5 when 0 then 'north' when 1 then 'south' when 2 then 'east' when 3 then 'west' end
    from counter limit 2000;
insert into product select printf('P%04d', n), 0.25 + noise % 40000 / 100.0, 10000 from counter limit 300;
insert into sale(customer, product, amount, day)
    select 1 + noise % 1900, printf('P%04d', 1 + noise / 7 % 300), 1 + noise / 11 % 9,
        date('2023-01-01', '+' || (noise / 13 % 730) || ' days')
    from counter limit 60000;
commit;

create index sale_by_customer on sale(customer, day desc);
create index large_sales on sale(product) where amount > 7;
create index customer_by_length on customer(length(name));
analyze;

explain query plan select * from sale join customer on customer.id = sale.customer where length(name) = 9;
select region, count(*), sum(amount), round(sum(amount * price), 2), round(avg(price), 6)
    from sale join customer on customer.id = sale.customer join product on code = product
    group by region order by region nulls last;
select count(*), min(name), max(name)
    from customer left join sale on sale.customer = customer.id where sale.id is null;
select count(*), count(a.id), count(b.id)
    from customer a full join (select id + 1500 as id from customer) b using (id);
select code, stock, (select count(distinct customer) from sale where product = code and amount > 7)
    from product where exists (select 1 from sale where product = code and amount > 7 and day like '%-02-29')
    order by stock, code limit 8;
select count(*) from (
    select customer from sale where month = '2023-03' intersect select customer from sale where amount = 9
    except select id from customer where name glob '[A-F]*' union select -1);

select month, sum(amount), sum(sum(amount)) over (order by month), sum(amount) - lag(sum(amount)) over (order by month),
    round(avg(sum(amount)) over (order by month rows between 2 preceding and 1 following), 3),
    ntile(4) over (order by sum(amount), month)
    from sale group by month order by month;
select * from (
    select region, name, sum(amount), rank() over best as place, round(cume_dist() over best, 5)
    from customer join sale on sale.customer = customer.id group by customer.id
    window best as (partition by region order by sum(amount) desc, name)
) where place <= 2 order by 1, place;
select sum(near) from (
    select count(*) filter (where amount > 4)
        over (partition by product order by julianday(day) range 10 preceding exclude ties) as near
    from sale);

insert into customer select null, lower(name), null from customer where id = 7;
insert into product values ('FREE', 0, 1);
insert into sale(customer, product, amount) values (99999, 'P0001', 1);
insert into sale(customer, product, amount) values (1, 'P0001', 5000);
select sum(n) from (select 9223372036854775807 as n union all select 1);
insert into product values ('P0001', 1, 5) on conflict do update set stock = stock + excluded.stock returning *;

begin;
update sale set amount = amount * 2 where id % 17 = 0;
savepoint purge;
delete from customer where region = 'east';
select count(*) from sale;
rollback to purge;
delete from customer where id % 10 = 0;
commit;
select event, count(*), sum(change), (select count(*) from sale) from audit group by event;
alter table sale rename column amount to quantity;
select sql from sqlite_schema where name = 'large_sales';

create table scan(id integer primary key, image blob);
insert into scan select n, cast(printf('%.*c', noise % 20000, char(97 + n % 26)) as blob) from counter limit 400;
delete from scan where id % 3 = 0;
select count(*), sum(length(image)), max(hex(substr(image, -4))) from scan;

select 9223372036854775807 + 1, -9223372036854775808 / -1, 7 / 0, -7 % 3, 1 << 63, -1 >> 70, cast(1e30 as integer);
select 0.1 + 0.2, 1e308 * 10, 5e-324, 1 / 3.0, cast('12.5e2x' as real), round(-2.5), 9007199254740993 > 9007199254740992.0;
select printf('%,d|%-8.3f|%e|%!.20g|%Q|%5.2s', 1234567890, 3.14159, 6.02e23, 0.1, 'it''s', 'abc'), quote(x'00ff');
select upper('straße'), length('añ€'), unicode('€'), instr('haystack', 'st'), replace('a-b-c', '-', '+'), trim('xxaxx', 'x');
select datetime(1700000000, 'unixepoch', 'start of month', '+1 year', 'weekday 0'), strftime('%j %W %f', '2024-02-29 12:34:56.789');
select json_group_object(code, json_array(price, stock)) from (select * from product order by code limit 3);
select fullkey, atom from json_tree(json_set('{"a":[1,2.5,{"b":null}]}', '$.c', 'x', '$.a[#]', -1)) where atom not null;

reindex;
vacuum;
pragma foreign_key_check;
pragma integrity_check;
