test('bench', python, args: ['-B', files('bench_test.py')])
