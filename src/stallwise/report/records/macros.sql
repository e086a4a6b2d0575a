-- A model's estimate of an amount, without the digits that no reader sees and that do not compress.
create macro estimate(amount) as round(amount, case when abs(amount) >= 1 then 2 else 8 end);

create macro rounded_votes(votes) as list_transform(votes, lambda vote: round(vote, 4));

create macro driver_name(driver) as case driver
    when 'price_against_market' then 'Price against the market'
    when 'log_market_price' then 'Market price'
    when 'title' then 'Words in the title'
    when 'description' then 'Words in the description'
    when 'weekday' then 'Weekday of listing'
    when 'hour' then 'Hour of listing'
    when 'month' then 'Month of listing'
    when 'shop' then 'The shop''s record'
    else upper(driver[1]) || replace(driver[2:], '_', ' ')
end;

create macro driver_value(driver, value) as case
    when driver = 'shop' then null
    when value is null then 'not known'
    when driver in ('title', 'description') then '“' || value || '”'
    when try_cast(value as double) is null then value
    when driver = 'price_against_market' then value || '×'
    when driver = 'log_market_price' then estimate(exp(try_cast(value as double)))::varchar
    -- 1 January 2024 was a Monday. An attribute of such a name may hold any number.
    when driver = 'weekday' then coalesce(dayname(try_cast('2024-01-' || value as date)), value)
    when driver = 'month' then coalesce(monthname(try_cast('2024-' || value || '-01' as date)), value)
    else value
end;

create macro driver_text(driver, value) as concat_ws(': ', driver_name(driver), driver_value(driver, value));
