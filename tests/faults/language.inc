# A little of each part of the language.
function counter(start; by=1)
    count = start
    () -> (count += by)
end
next = counter(1, by=2)
total = sum(next() for _ in 1:3)
A = [i + j / 2 for i in 1:3, j in 1:3 if true]
B = [eye(2) [1, 2]; 3 4 5]
r = (name="é $total", items=[1, "two", (3, [4])], B=B)
r.self = r; r["key"] = B[:, end]'
a, b = r.items[3]
gather(xs...; named...) = (xs, named)
v = []; for (i, x) in enumerate(B) push!(v, i % 2 == 0 ? x : "odd") end
w = ones(2000); w .+= exp.(-w) .* 2w; B[B .> 2] .= 0; S = sparse(B); S[1, 2] = 7
while length(v) > 2 && !isempty(pop!(v) |> string) end
println(gather(a, b...; name=r.name), v, sum(w), (B' * B + eye(3)) \ [1, 2, 3], S * S' + S, S[2:3, :], keys(r))
long = ones(40); long = [long; 2]; long = long[2:end]; s = "é"^40; s = s * "a" * "b"; s = "$s$total"
println(sum(long), s, "key" in keys(r), mapreduce(i -> [i], vcat, 1:2, init=long)[end])
watch for t in 1:2 track(x=[t, 1]) end
